local:
  runs-on: ubuntu-latest
  max-shards: 1 # each shard builds both sides
