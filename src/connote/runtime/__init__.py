"""What every stage needs: compiled kernels, threads, progress and safe writes."""
