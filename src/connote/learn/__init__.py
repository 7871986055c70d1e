"""What a method is given (a prior, labels and a corpus), and the methods that learn entries from that."""
