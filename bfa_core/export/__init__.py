"""What a user takes away: reports, script bundles and saved analyses."""
