"""The one table: rows, the answer that each has now, and every figure that follows from them."""
