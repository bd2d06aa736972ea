"""The dynamic model: team effects that drift, followed week by week by a Kalman filter."""
