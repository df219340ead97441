"""Each rule looks at a proposal for one kind of break, and yields its findings."""
