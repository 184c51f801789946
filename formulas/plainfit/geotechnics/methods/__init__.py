"""From a log to factors of safety, settlement and indices."""
