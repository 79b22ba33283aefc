"""Bellmark: releases, grades and audits programming assignments."""
