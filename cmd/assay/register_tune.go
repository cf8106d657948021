package main

func init() { commands = append(commands, (*app).tuneCommand) }
