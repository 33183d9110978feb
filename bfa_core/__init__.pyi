from .errors import InputError as InputError
from .fits.correlation import correlate as correlate
from .fits.correlation_groups import correlate_groups as correlate_groups
from .intake import read_table as read_table
