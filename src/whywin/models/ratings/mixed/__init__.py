"""The joint mixed models of Broatch and Karl, as combinations of parts in one engine.

Throughout, there are n games, T teams and p fixed effects. A team has k effects b ~ N(0, G), and a game
has as many predictors, X beta + Z b. Arrays are ordered (game or team, predictor or effect, column).
"""
