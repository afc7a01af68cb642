"""Labels, risk scores and gates, as pure functions."""
