"""Our own routes, a module for each subject."""

from headwater.api.routes import events, freshness, impact, problems, records, session, tags, versions
from headwater.api.routes.explorer import causes, columns, details, evidence, overview, runs, search
from headwater.api.routes.explorer.diagram import route as diagram

STABLE = (events, versions, impact, tags, freshness, problems, records, session)
OF_THE_EXPLORER = (overview, search, diagram, columns, details, evidence, runs, causes)
