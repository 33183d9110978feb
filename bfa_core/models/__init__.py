"""What each model is: its data, priors, log density and PyMC statement."""
