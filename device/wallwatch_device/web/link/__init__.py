"""What passes between tables and their hall: finding it, joining it, and the messages."""
