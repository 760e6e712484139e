"""Encodes once the tokens that rows begin with alike. docs/trl.md says what that keeps equal."""
