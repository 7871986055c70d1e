"""The integer corpus: posts as word ids, without duplicates, in an order that their content alone decides."""
