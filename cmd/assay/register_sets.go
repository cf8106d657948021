package main

func init() { commands = append(commands, (*app).edgesCommand, (*app).scoreCommand) }
