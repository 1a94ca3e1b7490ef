"""The weights that this project trained. See NOTICE for their licences."""
