"""The most that paraph reads. Each limit lies above what banks bring; docs/inputs.md states them."""

MEGABYTE = 1_000_000

#: An A4 page at 600 dpi has 35 million.
MAX_PIXELS = 50_000_000
MAX_PAGES = 1_000
#: Images, words and lines on one PDF page.
MAX_PDF_OBJECTS = 100_000
#: That page, in colour and uncompressed, takes 105 MB. Cash letters are streamed and have no such limit.
MAX_FILE_BYTES = 128 * MEGABYTE
#: The length fields of a cash letter's image record cannot add up to more.
MAX_RECORD_BYTES = 11 * MEGABYTE
#: For a ZIP, tar or compressed file, with all those inside it: its files, how many times its own size
#: it may unpack to once that is more than `MAX_FILE_BYTES`, and its layers. A tar.gz has two.
MAX_PACKED_FILES, MAX_EXPANSION, MAX_LAYERS = 500_000, 500, 4
MAX_LINE_CHARACTERS = 1_000_000
LARGEST_AMOUNT = 10**15
