"""The release, which the build reads from here. Looking it up in the package metadata costs 30 ms a run."""

VERSION = "0.2.0"
