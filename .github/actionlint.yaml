paths:
  .github/workflows/reusable-*.yml:
    ignore:
      # GitHub has had these two since April 2026, and actionlint 1.7.12 is older.
      - property "workflow_(repository|sha)" is not defined in object type
