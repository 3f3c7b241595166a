"""Writing for a folder of shards on Ray Data, in a job that can be interrupted and continued."""
