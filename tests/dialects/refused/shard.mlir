shard.grid @empty(shape = []) // error: one or more sizes
