"""Events add up into runs, and each job's runs into its sightings."""
