// Command temporal does its work in a workflow or an activity. The SDK's replayer and its test
// environment run the worker's own task handlers, so no server is needed.
package main

import (
	"log"
	"log/slog"
	"os"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/activity"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"example.com/libraries/shop"
)

func main() {
	json := sdklog.NewStructuredLogger(slog.New(slog.NewJSONHandler(os.Stdout, nil)))
	shop.Main(map[string]func(shop.Work){
		"temporal-workflow":      logging(nil, inWorkflow),
		"temporal-workflow-json": logging(json, inWorkflow),
		"temporal-activity":      logging(nil, inActivity),
		"temporal-activity-json": logging(json, inActivity),
	})
}

// A nil logger stands for the SDK's own.
func logging(logger sdklog.Logger, run func(sdklog.Logger, shop.Work)) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		run(logger, work)
		log.Print(shop.After)
	}
}

func inWorkflow(logger sdklog.Logger, work shop.Work) {
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(func(workflow.Context) error { return work() }, workflow.RegisterOptions{Name: "Sell"})
	replayer.ReplayWorkflowHistory(logger, &history.History{Events: []*history.HistoryEvent{
		{
			EventId: 1, EventType: enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED,
			Attributes: &history.HistoryEvent_WorkflowExecutionStartedEventAttributes{
				WorkflowExecutionStartedEventAttributes: &history.WorkflowExecutionStartedEventAttributes{
					WorkflowType: &common.WorkflowType{Name: "Sell"}, TaskQueue: &taskqueue.TaskQueue{Name: "shop"},
				},
			},
		},
		{EventId: 2, EventType: enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED},
		{EventId: 3, EventType: enums.EVENT_TYPE_WORKFLOW_TASK_STARTED},
		{
			EventId: 4, EventType: enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED,
			Attributes: &history.HistoryEvent_WorkflowTaskCompletedEventAttributes{
				WorkflowTaskCompletedEventAttributes: &history.WorkflowTaskCompletedEventAttributes{},
			},
		},
		{EventId: 5, EventType: enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED},
	}})
}

func inActivity(logger sdklog.Logger, work shop.Work) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(logger)
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivityWithOptions(func() error { return work() }, activity.RegisterOptions{Name: "Charge"})
	env.ExecuteActivity("Charge")
}
