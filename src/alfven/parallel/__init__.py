"""What ranks and threads share: launching, cores, decomposition and collective errors."""
