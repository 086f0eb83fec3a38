package treasury

// Booked is an SQL table, named booked, of every transfer that the book has counted: its signature and slot, the
// amount that the whole treasury gained, and what the cold addresses gained. A transaction may have several rows.
const Booked = `(
	SELECT signature, slot, amount, 0::bigint AS cold FROM payments WHERE slot IS NOT NULL
	UNION ALL SELECT signature, slot, -amount, 0::bigint FROM payout_batches WHERE state = 'paid'
	UNION ALL SELECT signature, slot, amount, cold_amount FROM stray_transfers WHERE amount > 0 OR resolved
	UNION ALL SELECT signature, slot, 0::bigint, amount FROM cold_transfers) booked`

// OpeningBalance begins the name that stands for a signature in the deposit of what an address held before the book
// followed it.
const OpeningBalance = "opening-balance"
