"""The sources and the last version in, the next version out.

`builder.build` takes these steps, and each has its package:

1. `events`: the inbox's events add up into runs, and each job's runs into its sightings.
2. `sources`: each source is read and compared with the store.
3. `schedule`: the changed processes, and those that depend on them, are put in order.
4. `derive`, with `captures` and `migrations`: each process is analyzed.
5. `rows`: its lineage becomes rows, which the store commits.

`update.update` is steps 3 to 5. A reader (`overlay`) and a check (`preview`) run it in memory.
"""
