AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Sortwell, a text classifier that runs nothing while it is idle.

Parameters:
  CodeBucket:
    Type: String
    Description: The bucket that holds the zip from `make package`.
  CodeKey:
    Type: String
    Description: The key of that zip.
  PasswordParameter:
    Type: String
    AllowedPattern: ^/[\w./-]+$
    Description: The name of the SecureString in SSM Parameter Store that holds the owner's password.
  Origins:
    Type: String
    Default: ""
    AllowedPattern: ^[^ ]*$
    Description: Origins whose pages may call the API, separated by commas.
  ConcurrencyCap:
    Type: String
    Default: "0"
    AllowedPattern: ^(0|[1-9]\d*|none)$
    Description: The most instances of each function at one time. With 0 there is no cap yet, and with none never.
  WorkerMemory:
    Type: Number
    Default: 3008
    MinValue: 1769
    MaxValue: 10240
    Description: The worker's memory in MB, which limits how much it can train on.
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 90, 180, 365]
    Description: How long logs are kept.

Conditions:
  Capped: !Not [!Or [!Equals [!Ref ConcurrencyCap, "0"], !Equals [!Ref ConcurrencyCap, none]]]
  HasOrigins: !Not [!Equals [!Ref Origins, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    Handler: app.aws_lambda.handler
    Timeout: 900
    # An upload, the archives inside it and a sorted copy can lie in /tmp together.
    EphemeralStorage:
      Size: 8192
    ReservedConcurrentExecutions: !If [Capped, !Ref ConcurrencyCap, !Ref AWS::NoValue]
    Environment:
      Variables:
        SORTWELL_STORE: !Sub s3://${Bucket}
        # By name, since the worker cannot refer to itself.
        SORTWELL_WORKER: !Sub ${AWS::StackName}-worker

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault:
              SSEAlgorithm: AES256
      VersioningConfiguration:
        Status: Enabled
      # The periods of app/records/limits.py. These rules hold even if the daily clean-up fails.
      LifecycleConfiguration:
        Rules:
          - Id: old-versions
            Status: Enabled
            NoncurrentVersionExpiration:
              NoncurrentDays: 3
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload:
              DaysAfterInitiation: 1
          - Id: uploads-and-jobs
            Status: Enabled
            Prefix: tmp/
            ExpirationInDays: 7
          - Id: large-replies
            Status: Enabled
            Prefix: replies/
            ExpirationInDays: 1
      # CORS grants nothing by itself: every request still needs a signed link.
      CorsConfiguration:
        CorsRules:
          # A large reply is a redirect to the bucket. A page on another site follows it with `Origin: null`.
          - AllowedOrigins: ["*"]
            AllowedMethods: [GET]
            AllowedHeaders: ["*"]
            ExposedHeaders: [Content-Disposition]
          # The function's own URL cannot be named here, as the function depends on the bucket.
          - AllowedOrigins: [!Sub "https://*.lambda-url.${AWS::Region}.on.aws"]
            AllowedMethods: [POST]
            AllowedHeaders: ["*"]
          - !If
            - HasOrigins
            - AllowedOrigins: !Split [",", !Ref Origins]
              AllowedMethods: [POST]
              AllowedHeaders: ["*"]
            - !Ref AWS::NoValue

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool:
                aws:SecureTransport: "false"

  Web:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}-web
      CodeUri:
        Bucket: !Ref CodeBucket
        Key: !Ref CodeKey
      MemorySize: 2048
      Role: !GetAtt WebRole.Arn
      LoggingConfig:
        LogGroup: !Ref WebLogs
      # Sortwell checks the password and keys itself. Only for this literal does SAM let the public in.
      FunctionUrlConfig:
        AuthType: NONE
      Environment:
        Variables:
          SORTWELL_PASSWORD_PARAMETER: !Ref PasswordParameter
          SORTWELL_ORIGINS: !Ref Origins

  Worker:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}-worker
      CodeUri:
        Bucket: !Ref CodeBucket
        Key: !Ref CodeKey
      MemorySize: !Ref WorkerMemory
      # A long job goes on by invoking the worker again, which Lambda would stop after about 16 steps.
      # app/aws_lambda/worker.py sets a limit of its own.
      RecursiveLoop: Allow
      Role: !GetAtt WorkerRole.Arn
      LoggingConfig:
        LogGroup: !Ref WorkerLogs
      Environment:
        Variables:
          SORTWELL_STATE_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-sort
      Events:
        CleanUp:
          Type: Schedule
          Properties:
            Schedule: rate(1 day)
            Input: '{"task": "sweep"}'

  Sort:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      StateMachineName: !Sub ${AWS::StackName}-sort
      RoleArn: !GetAtt SortRole.Arn
      DefinitionSubstitutions:
        Invoke: !Sub arn:${AWS::Partition}:states:::lambda:invoke
        Worker: !GetAtt Worker.Arn
      Definition:
        Comment: Sorts the parts of a large file in parallel, then has the worker join them.
        StartAt: SortParts
        States:
          SortParts:
            Type: Map
            ItemsPath: $.parts
            ItemSelector:
              task: sort-part
              ticket.$: $.ticket
              part.$: $$.Map.Item.Value
            MaxConcurrency: 8 # a new account may run only 10 instances in all
            ItemProcessor:
              StartAt: SortPart
              States:
                SortPart:
                  Type: Task
                  Resource: ${Invoke}
                  Parameters:
                    FunctionName: ${Worker}
                    Payload.$: $
                  OutputPath: $.StatusCode
                  Retry:
                    - ErrorEquals: [Lambda.TooManyRequestsException]
                      IntervalSeconds: 2
                      MaxAttempts: 7
                    - ErrorEquals: [States.ALL]
                      IntervalSeconds: 2
                      MaxAttempts: 2
                  End: true
            ResultPath: $.sorted
            # The worker sorts any part that is missing, or records why it cannot.
            Catch:
              - ErrorEquals: [States.ALL]
                ResultPath: $.error
                Next: Join
            Next: Join
          Join:
            Type: Task
            Resource: ${Invoke}
            Parameters:
              FunctionName: ${Worker}
              InvocationType: Event
              Payload:
                task: run
                ticket.$: $.ticket
            Retry:
              - ErrorEquals: [States.ALL]
                IntervalSeconds: 2
                MaxAttempts: 5
            End: true

  WebLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  WorkerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: web
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
                Resource: !Sub ${Bucket.Arn}/*
              # A quick training joins small files of vectors, and Cancel drops an upload.
              # All else is deleted by the clean-up.
              - Effect: Allow
                Action: [s3:DeleteObject]
                Resource: !Sub ${Bucket.Arn}/data/*/vectors/*
              - Effect: Allow
                Action: [s3:DeleteObject]
                Resource: !Sub ${Bucket.Arn}/tmp/*
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [lambda:InvokeFunction]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-worker
              - Effect: Allow
                Action: [ssm:GetParameter]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${PasswordParameter}
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt WebLogs.Arn

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload, s3:DeleteObject]
                Resource: !Sub ${Bucket.Arn}/*
              # The clean-up reads an old version to see that it is Sortwell's, before it erases it.
              - Effect: Allow
                Action: [s3:GetObjectVersion, s3:DeleteObjectVersion]
                Resource: !Sub ${Bucket.Arn}/*
              - Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions, s3:ListBucketMultipartUploads]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [lambda:InvokeFunction]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-worker
              - Effect: Allow
                Action: [states:StartExecution]
                Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-sort
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt WorkerLogs.Arn

  SortRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: states.amazonaws.com
            Action: sts:AssumeRole
      Policies:
        - PolicyName: sort
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [lambda:InvokeFunction]
                Resource: !GetAtt Worker.Arn

Outputs:
  Url:
    Description: Where Sortwell answers.
    Value: !GetAtt WebUrl.FunctionUrl
  Bucket:
    Description: Where the classifiers are kept. It stays when the stack is deleted.
    Value: !Ref Bucket
