"""The controls of any page that fits a regression."""
