"""The five figures of Lanzi et al. (2007), and its claims beside ours. See docs/papers.md."""
