"""Long work that outlives its process: its state, leases and runners. It is given what to run."""
