rules:
  unpinned-uses:
    config:
      policies:
        # By tag, so that a copied workflow gets their fixes. Anything else must name a commit.
        actions/*: ref-pin
        mamba-org/setup-micromamba: ref-pin
  secrets-outside-env:
    # These get their secrets from the caller, and cannot know its environments.
    ignore: [reusable-nightly.yml, reusable-pull-request.yml]
