"""From a trace to the scores that the script claims, and the rows behind them."""
