"""The Bayesian model of ability, effort and luck (Delbianco, Fioravanti and Tohmé, 2021)."""
