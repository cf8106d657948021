package main

func init() { commands = append(commands, (*app).scheduleCommand, (*app).gcCommand) }
