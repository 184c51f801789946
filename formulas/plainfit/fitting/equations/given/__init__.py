"""An equation whose form is given, and whose constants are fitted."""
