"""An evaluation's figures and page."""
