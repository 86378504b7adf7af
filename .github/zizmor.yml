rules:
  unpinned-uses:
    config:
      policies:
        # By tag, so that a copied workflow gets their fixes. Anything else must name a commit.
        actions/*: ref-pin
        mamba-org/setup-micromamba: ref-pin
