"""From files of any type to tables of text, and from text to numbers and dates. No sport is known here."""
