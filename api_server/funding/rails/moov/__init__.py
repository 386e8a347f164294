"""The Moov rail: US bank accounts and cards, against one wallet of the operator's."""
