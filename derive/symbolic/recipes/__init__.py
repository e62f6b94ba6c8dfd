"""The algebra that the recipes work in. Nothing here is trusted: every row is verified later."""
