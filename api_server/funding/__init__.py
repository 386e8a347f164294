"""External money movement: payment methods, deposits, withdrawals, holds and debts."""
