version: v2
modules:
  - path: proto
lint:
  # Method and enum value names are fixed by Hadoop, which rules out the stricter sets.
  use:
    - MINIMAL
    - FIELD_LOWER_SNAKE_CASE
    - IMPORT_USED
    - MESSAGE_PASCAL_CASE
