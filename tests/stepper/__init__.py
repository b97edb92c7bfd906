"""Single-steps real programs, and makes synthetic branch and Intel PT recordings of them."""
