"""Where observations never recur: change lists of rules, and let real episodes judge them."""
