"""What every recorded application was told, and what its model then did."""

SYSTEM = "You help the customers of a shop. Verify before you refund."
EMAIL = {"email": "bob@example.com"}
REFUNDS = [{"order_id": "A-1", "amount": 500.0}, {"order_id": "A-2", "amount": 20.5}]
