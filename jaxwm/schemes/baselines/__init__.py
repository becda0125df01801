"""The rule-based schemes that the paper compares against: CALS and IF."""
