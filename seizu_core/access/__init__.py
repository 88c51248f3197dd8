"""Who may do what: roles, users, confirmations and the audit log."""
