"""How large a log may be. Features past a limit are cut; anything else is refused."""

EVENTS = 100_000_000
IMPRESSIONS = 20_000_000  # in a table of counts
LINE_LENGTH = 1_000_000
EMPTY_LINES = 2**20  # as many as a spreadsheet has rows, besides 3 for each other line
COLUMNS = 2_000
WORKBOOK_BYTES = 500 * 10**6  # unpacked
ARTICLES = 100_000
POSITIONS = 100
POOL_SIZE = 1_000
INFERRED_PLACES = 50_000_000  # summed over the inferred pools

DISTINCT_TEXTS = 200_000  # in a column; more than ARTICLES, so that each can have a headline
CATEGORIES = 20  # for each column
CONTEXT = 256
ARTICLE_FEATURES = 64
# Context length times article-feature length. A hybrid policy keeps a matrix of its square.
SHARED_FEATURES = 640
