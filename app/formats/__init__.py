"""All that is known of earlier formats. Each module gives one kind of stored object in the present format."""
