"""Tables to frozen results. Nothing here prints or draws."""
