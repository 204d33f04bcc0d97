"""How large a log may be. Features past a limit are cut; anything else is refused."""

LINE_LENGTH = 1_000_000
COLUMNS = 2_000
TABLE_BYTES = 4 * 10**9
ARTICLES = 100_000
POOL_SIZE = 1_000
POOL_PLACES = 50_000_000  # summed over the distinct pools

CATEGORIES = 20  # for each column
CONTEXT = 256
ARTICLE_FEATURES = 64
# Context length times article-feature length. A hybrid policy keeps a matrix of its square.
SHARED_FEATURES = 640
