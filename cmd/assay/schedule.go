package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/orchestrator/schedule"
	"assay/orchestrator/sweep"
)

func (a *app) scheduleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "schedule", Short: "Run a sweep on the fleet at set times"}
	cmd.AddCommand(a.addScheduleCommand(), a.listSchedulesCommand(), &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a schedule, without removing or stopping its runs",
		Args:  arguments(1, 1, "a schedule's name; `assay schedule list` lists them"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := schedule.CheckName(args[0]); err != nil {
				return err
			}
			_, err := ask(cmd.Context(), a, api.RemoveSchedule, api.ScheduleRef{Name: args[0]})
			if err == nil {
				a.sayf("removed schedule %s", args[0])
			}
			return err
		},
	})
	return cmd
}

func (a *app) addScheduleCommand() *cobra.Command {
	var request schedule.Request
	flags := sweepFlags{fleet: true, workerFlags: oneSlot}
	cmd := &cobra.Command{
		Use:   "add SWEEP --cron EXPRESSION",
		Short: "Upload a sweep for `assay serve` to run on a schedule",
		Long: `Each scheduled run is billed for its rollouts again, within the sweep's budget. It is skipped if the previous
one is still active, and one run makes up for any that were missed. After changing the sweep, its corpus or
its files, add it again with --replace.`,
		Example: `  assay schedule add sweep.yaml --cron "30 2 * * mon-fri" --tz Europe/Berlin`,
		Args:    arguments(1, 1, "a sweep file"), ValidArgsFunction: completeSweeps,
		RunE: withSweep(func(ctx context.Context, s *sweep.Sweep) error { return a.addSchedule(ctx, s, request, &flags) }),
	}
	cmd.Flags().StringVar(&request.Cron, "cron", "", "minute, hour, day, month and weekday, or an `expression` such as @daily")
	cmd.Flags().StringVar(&request.Zone, "tz", "UTC", "the time `zone` of --cron")
	cmd.Flags().StringVar(&request.Name, "name", "", "the schedule's name (default the sweep's)")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "replace the schedule that has this name")
	cmd.Flags().StringVar(&flags.Sandbox, "sandbox", "", "where tools run: `docker|process`")
	cobra.CheckErr(cmd.MarkFlagRequired("cron"))
	flags.cloneFlags.register(cmd)
	flags.registerFresh(cmd)
	flags.registerRehearse(cmd)
	return cmd
}

func (a *app) addSchedule(ctx context.Context, s *sweep.Sweep, request schedule.Request, flags *sweepFlags) error {
	request.Name = cmp.Or(request.Name, s.Name)
	if _, err := request.Check(); err != nil {
		return err
	}
	draft, err := a.compile(ctx, s, flags)
	if err != nil {
		return err
	}
	if err := a.ship(ctx, draft); err != nil {
		return err
	}
	added, err := ask(ctx, a, api.AddSchedule, api.NewSchedule{Request: request, Plan: draft.Plan})
	if err != nil {
		return err
	}
	fmt.Printf("Schedule %s first runs on %s.\n", request.Name, nextTick(added))
	if draft.Plan.PaidArm() != nil {
		fmt.Printf("Each run may spend $%.2f.\n", draft.Plan.Budget.GetUsd())
	}
	if !a.env.Remote() && !a.env.HasFleet() {
		a.say("only a fleet runs schedules: `assay serve` and `assay worker` need this database in ASSAY_DATABASE_URL, and ASSAY_NATS_URL")
	}
	return nil
}

// nextTick is in the schedule's own zone.
func nextTick(s ledger.Schedule) string {
	if times, err := schedule.Parse(s.Cron, s.Zone); err == nil {
		s.Next = times.In(s.Next)
	}
	return s.Next.Format("Mon 2006-01-02 15:04 MST")
}

func (a *app) listSchedulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the schedules, with their next and last runs",
		Args:  arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schedules, err := ask(cmd.Context(), a, api.Schedules, api.None{})
			if err != nil {
				return err
			}
			table := term.Table{{"schedule", "sweep", "cron", "zone", "next", "last run"}}
			for _, s := range schedules {
				last := "none"
				if s.LastRun != "" {
					last = s.LastRun + ", " + s.LastState
				}
				if s.Skipped > 0 {
					last += ", " + term.Count(s.Skipped, "run") + " skipped"
				}
				table.Add(s.Name, term.Brief(s.Sweep, 40), s.Cron, s.Zone, nextTick(s), last)
			}
			return a.printList(schedules, table, "there are no schedules; add one with `assay schedule add SWEEP --cron EXPRESSION`")
		},
	}
	a.output.registerJSON(cmd)
	return cmd
}
